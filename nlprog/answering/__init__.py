"""Answering users' questions with trained models."""
