"""Actors and a learner, and other work spread over processes. Only `cluster` knows Ray."""
