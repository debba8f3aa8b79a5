o = object()
alias = o
o.gain = 2
o.gain *= 3
o.twice = x -> 2*x
o.end : int = 2.5
o.data = zeros(2)
o.data[1] = 4
assert(alias.gain == 6 && o.twice(4) == 8 && o.end == 2 && o.data == [0, 4] && o == alias && o != object())
print o.gian                        % error: did you mean `gain`?
---
type point : class
    x : scalar
    y : int
end
function p = point(x : scalar, y : int)
    p = point(x:=2*x, y:=y)
end
function d = reach(self : point, extra = 0)
    d = self.x + self.y + extra
end
assert(point().x == 0 && point(y:=2.5).y == 2 && point(1).x == 1 && point(1, 2).reach(10) == 14)
assert(type(point(), "point") && vec[point](2)[1].y == 0)
print point(1, 2)                   % prints: point(x:=2, y:=2)
p = point()
p.x = 1                             % error: which is immutable
---
type node : mutable class
    value : int
    next : ^node
end
list = nullptr
for k = 1..3
    list = node(k, list)
end
list.next.value = 20
total = 0
while list != nullptr
    total += list.value
    list = list.next
end
assert(total == 24)
node().extra = 1                    % error: has no field `extra`
---
type bag : dynamic class
    name : string
endtype
type Box[T] : mutable class
    item : T
end
type pixel : vec3
b = bag(name:="a")
b.extra = 1
colour : pixel = [1, 2, 3]
assert(b.extra == 1 && Box[int](item:=4).item == 4 && pixel() == [0, 0, 0])
colour = [1, 2]                     % error: expected vec3, but got a vec of size 1x2
---
type loop : class
    inner : loop
end
x = loop()                          % error: contains itself
---
x : scaler = 1                      % error: did you mean `scalar`?
---
% Type parameters
type pair[A, B] : mutable class
    first : A
    rest : vec[B]
end
type chain[T] : mutable class
    item : T
    next : ^chain[T]
end
type early : class
    late : later[uint8]
end
type later[T] : class
    item : T
end
function y = head[T](self : chain[T])
    y = vec[T](1)
    y[0] = self.item
end
function y = kind(c : chain[int]); y = "int"; end
function y = kind(c : chain[string]); y = "string"; end
p = pair[int, uint8](2.5, [300])
assert(p.first == 2 && p.rest == 255 && type(p.rest, "vec[uint8]") && pair[string, int]().first == "")
links : ^chain[int] = nullptr
for k = 1..300
    links = chain[int](k / 2, links)
    links.item += 0.5
end
assert(links.item == 150 && links.next.item == 149 && type(links.head(), "vec[int]") && type(links, "chain"))
assert(kind(links) == "int" && kind(chain[string]("a")) == "string" && chain(0.5).item == 0.5 && early().late.item == 0)
print type(p), " ", type(early().late)  % prints: pair[int, uint8] later[uint8]
links.next = chain[scalar](1)       % error: expected ^chain[int], but got a chain[scalar]
---
type box[T] : class
    item : T
    deeper : ^box[vec[T]]
end
assert(box[int](1.5).item == 1)
b = box[int, int]()                 % error: box has 1 type parameters, but got 2
