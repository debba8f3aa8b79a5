% Counts words in a search tree of class instances with methods.

import "../harness.q"

type node : mutable class
    key : string
    count : int
    left : ^node
    right : ^node
end

function [] = add(self : node, key : string)
    if key == self.key
        self.count += 1
    elseif key < self.key
        if self.left == nullptr
            self.left = node(key, 1)
        else
            self.left.add(key)
        endif
    elseif self.right == nullptr
        self.right = node(key, 1)
    else
        self.right.add(key)
    endif
end

function total = weight(tree, depth)
    total = 0
    if tree != nullptr
        total = depth * tree.count + weight(tree.left, depth + 1) + weight(tree.right, depth + 1)
    endif
end

function total = work(count)
    draw = random_source()
    root = node("w5", 0)
    for k = 1..count
        root.add("w" + draw(3000))
    end
    total = weight(root, 1)
end

benchmark(() -> work(15000))
