"""The stages that `nlprog benchmark` times."""
