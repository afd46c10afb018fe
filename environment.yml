# In a clone: conda env create -f environment.yml && conda activate emofuse
# The libraries are listed in pyproject.toml and pinned in constraints.txt.
name: emofuse
channels:
  - conda-forge
dependencies:
  - python=3.11
  - pip
  - git
  - pip:
      - --constraint constraints.txt
      - --editable .
