"""Writes lesson_2.save: the lab of lesson_1.py, half a second into its first trial."""

from lesson_1 import build

if __name__ == "__main__":
    with build() as world:
        world.run(seconds=0.5)
        world.save("lesson_2.save")
