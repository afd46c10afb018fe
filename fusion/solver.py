"""Many penalised logistic regressions on the same clips, solved together by matrix products."""

import numpy as np

_MAX_STEPS = 2000


def solve(
    x: np.ndarray,
    weights: np.ndarray,
    targets: np.ndarray,
    start: np.ndarray,
    l1: np.ndarray,
    l2: np.ndarray,
    tolerance: float,
) -> np.ndarray:
    """Minimise `weighted log loss + l1 |w| + l2 w² / 2` for each problem, by accelerated proximal gradient (FISTA).

    `x` is clips × features, centred, with ones in its last column; that coefficient is not penalised. `weights` sum
    to 1. `targets` is outputs × clips or problems × outputs × clips: one output makes a problem binary, and more make
    it multinomial. `start` and the result are problems × outputs × features; `l1` and `l2` hold a value per problem.
    """
    weighted = x * weights[:, None].astype(np.float32)
    spread = np.maximum((weighted * x).sum(axis=0), 1e-6)
    penalised = np.append(np.ones(x.shape[1] - 1, np.float32), np.float32(0))
    l1, l2 = (penalty.astype(np.float32)[:, None, None] * penalised for penalty in (l1, l2))
    observed = np.broadcast_to(_times(targets, weighted), start.shape)

    solution, unsolved = start.copy(), np.arange(len(start))
    current = ahead = last_ahead = start
    last_gradient = np.zeros_like(start)
    curvature = np.full((len(start), 1, 1), 1 + x.shape[1] / 50, np.float32)
    run = np.zeros_like(curvature)
    for _ in range(_MAX_STEPS):
        gradient = _times(_link(_times(ahead, x.T)), weighted) - observed
        # The curvature met on the last move is far below its worst case, and so allows much longer steps.
        turn = gradient - last_gradient
        along = _dot(turn, ahead - last_ahead)
        met = np.divide(_dot(turn, turn / spread), along, out=curvature.copy(), where=along > 0)
        curvature = np.clip(met, 0.8 * curvature, 4 * curvature)
        stiffness = curvature * spread
        pull = ahead * stiffness - gradient
        stiffness += l2
        moved = (pull - np.clip(pull, -l1, l1)) / stiffness
        residual, advance = (moved - ahead) * stiffness, moved - current
        run = np.where(_dot(residual, advance) < 0, 0, run + 1)  # momentum restarts when it leads uphill
        last_ahead, last_gradient, current, ahead = ahead, gradient, moved, moved + run / (run + 3) * advance

        going = _dot(residual, residual / spread).ravel() > tolerance**2
        if not going.all():
            solution[unsolved] = current
            state = (unsolved, current, ahead, last_ahead, last_gradient, curvature, run, observed, l1, l2)
            unsolved, current, ahead, last_ahead, last_gradient, curvature, run, observed, l1, l2 = (
                part[going] for part in state
            )
            if not len(unsolved):
                break
    solution[unsolved] = current
    return solution


def _link(logits: np.ndarray) -> np.ndarray:
    """Probabilities, in place."""
    if logits.shape[1] == 1:
        logits *= 0.5
        np.tanh(logits, out=logits)
        logits += 1
        logits *= 0.5
        return logits
    logits -= logits.max(axis=1, keepdims=True)
    np.exp(np.maximum(logits, -30, out=logits), out=logits)  # numbers near zero slow the processor down
    logits /= logits.sum(axis=1, keepdims=True)
    return logits


def _times(stack: np.ndarray, matrix: np.ndarray) -> np.ndarray:
    """`stack @ matrix` as one large product, which is several times faster than many small ones."""
    return (stack.reshape(-1, len(matrix)) @ matrix).reshape(*stack.shape[:-1], -1)


def _dot(left: np.ndarray, right: np.ndarray) -> np.ndarray:
    return np.einsum("pof,pof->p", left, right)[:, None, None]
