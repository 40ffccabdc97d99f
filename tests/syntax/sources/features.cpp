// Uses no headers, so that it compiles for any target.
void note(int);

struct Guard {
  int id;
  ~Guard() { note(id); }
};
struct Shape {
  virtual ~Shape() {}
  virtual double area() const = 0;
  char tag = 0;
};
struct Named {
  virtual const char *name() const { return "shape"; }
};
struct Square : Shape, virtual Named {
  double side;
  explicit Square(double given);
  double area() const override { return side * side; }
  const char *name() const override;
};
Square::Square(double given) : side(given) {}
const char *Square::name() const { return "square"; }

namespace tools {
template <typename T, int N, int *Counter> struct Stack {
  T items[N];
  int used = 0;
  void push(T item) {
    if (used == N) throw Guard{N};
    items[used++] = item;
    ++*Counter;
  }
};
} // namespace tools

int pushes;
inline int shared = (note(0), 4);
Square unit(1);

template <typename F> int twice(F step) { return step(step(shared)); }

int run(Shape *shape, double (Shape::*measure)() const) {
  static Guard once{pushes};
  Guard guard{1};
  tools::Stack<double, 2, &pushes> stack;
  try {
    for (int i = 0; i < pushes; i++) stack.push((shape->*measure)());
    delete dynamic_cast<Named *>(shape)->name();
    delete new Square(2);
  } catch (const Guard &caught) {
    return caught.id;
  } catch (...) {
    throw;
  }
  return twice([&](int value) noexcept { return note(value), value + stack.used; });
}
