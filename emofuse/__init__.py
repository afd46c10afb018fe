"""Study acted emotion from voice and face."""
