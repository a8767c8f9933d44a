"""Circuits: their simulation, their synthesis, and the records of what was measured."""
