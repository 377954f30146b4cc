"""The compiled part of the integrators."""
