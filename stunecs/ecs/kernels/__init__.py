"""The compiled part of components and stores."""
