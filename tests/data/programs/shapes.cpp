// Methods, templates and a lambda, whose names DWARF gives only by reference.
extern "C" {
#include "work.h"
}

namespace shapes {

template <typename Number> struct Square {
    Number side;
    Number area() const
    {
        return side * blend(side);
    }
    __attribute__((noinline)) Number grow(Number step);
};

template <typename Number> Number Square<Number>::grow(Number step)
{
    side += step;
    return area();
}

static __attribute__((noinline)) int twice(int count)
{
    auto once = [count](int step) __attribute__((noinline)) { return scramble(count + step); };
    return once(sink) + once(count);
}

} // namespace shapes

int measure(int count)
{
    shapes::Square<int> square = {count};
    return square.grow(sink) + square.area() + shapes::twice(count);
}
