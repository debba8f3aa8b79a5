"""Counts words in a search tree of class instances with methods."""

from harness import benchmark, random_source


class Node:
    def __init__(self, key: str, count: int) -> None:
        self.key, self.count = key, count
        self.left: Node | None = None
        self.right: Node | None = None

    def add(self, key: str) -> None:
        if key == self.key:
            self.count += 1
        elif key < self.key:
            if self.left is None:
                self.left = Node(key, 1)
            else:
                self.left.add(key)
        elif self.right is None:
            self.right = Node(key, 1)
        else:
            self.right.add(key)


def weight(tree: Node | None, depth: int) -> int:
    if tree is None:
        return 0
    return depth * tree.count + weight(tree.left, depth + 1) + weight(tree.right, depth + 1)


def work(count: int) -> int:
    draw = random_source()
    root = Node("w5", 0)
    for _ in range(count):
        root.add("w" + str(draw(3000)))
    return weight(root, 1)


benchmark(lambda: work(15000))
