#include "sim/solid.h"

#include "math/vec3.h"

// The stretch of a ray that lies inside a solid. Empty if `enter` is past `leave`.
typedef struct {
  double enter, leave;
} span;

static span intersection(span a, span b) {
  return (span){a.enter > b.enter ? a.enter : b.enter, a.leave < b.leave ? a.leave : b.leave};
}

static span all_or_nothing(bool inside) {
  return inside ? (span){-INFINITY, INFINITY} : (span){INFINITY, -INFINITY};
}

// Between two parallel planes; the arguments are components across them.
static span within_slab(double half_size, double origin, double direction) {
  if (direction == 0) return all_or_nothing(fabs(origin) <= half_size);
  const double inverse = 1 / direction;
  const double middle = -origin * inverse;
  const double half_length = half_size * fabs(inverse);
  return (span){middle - half_length, middle + half_length};
}

static span within_radius(double radius, bore_vec3 origin, bore_vec3 direction) {
  const double a = bore_dot(direction, direction);
  const double half_b = bore_dot(origin, direction);
  const double c = bore_dot(origin, origin) - radius * radius;
  const double discriminant = half_b * half_b - a * c;
  if (a == 0 || discriminant < 0) return all_or_nothing(c <= 0);
  const double root = sqrt(discriminant);
  return (span){(-half_b - root) / a, (-half_b + root) / a};
}

static span within_solid(const bore_solid *solid, bore_vec3 origin, bore_vec3 direction) {
  const bore_vec3 half = solid->half_size_m;
  if (solid->shape == BORE_SHAPE_SPHERE) return within_radius(half.x, origin, direction);
  const span height = within_slab(half.z, origin.z, direction.z);
  if (solid->shape == BORE_SHAPE_CYLINDER) {
    origin.z = direction.z = 0;
    return intersection(height, within_radius(half.x, origin, direction));
  }
  return intersection(height, intersection(within_slab(half.x, origin.x, direction.x),
                                           within_slab(half.y, origin.y, direction.y)));
}

double bore_solid_range(const bore_solid *solid, bore_vec3 origin, bore_vec3 direction) {
  const span inside = within_solid(solid, origin, direction);
  if (inside.enter > inside.leave || inside.leave <= 0) return INFINITY;
  return inside.enter > 0 ? inside.enter : inside.leave;
}
