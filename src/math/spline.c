#include "math/spline.h"

#include "math/turn.h"

enum { ORDER = BORE_SPLINE_ORDER };

// How much of the link to each knot has been passed, and the derivatives of that by time. The first
// knot counts whole, and a last zero ends the differences.
typedef struct {
  double share[ORDER + 1], rate[ORDER + 1], curve[ORDER + 1];
} blend;

static blend blend_at(double u, double spacing_s) {
  const double v = 1 - u, per_s = 1 / spacing_s, per_s2 = per_s * per_s;
  return (blend){
      .share = {1, 1 - v * v * v / 6, (1 + u * (3 + u * (3 - 2 * u))) / 6, u * u * u / 6},
      .rate = {0, per_s * v * v / 2, per_s * (0.5 + u * v), per_s * u * u / 2},
      .curve = {0, -per_s2 * v, per_s2 * (v - u), per_s2 * u},
  };
}

void bore_spline_link_knots(const bore_spline *spline) {
  for (size_t i = 1; i < spline->count; i++) {
    const bore_mat3 rotation = spline->knots[i].rotation;
    const bore_vec3 turn = bore_turn_between(spline->knots[i - 1].rotation, rotation);
    const bore_mat3 by_knot =
        bore_mat3_multiply(bore_turn_inverse_jacobian(turn), bore_mat3_transpose(rotation));
    spline->links[i] = (bore_spline_link){turn, by_knot};
  }
}

static void blend_positions(const bore_pose *knots, const blend *at, bore_spline_point *point) {
  bore_vec3 position = {0}, velocity = {0}, acceleration = {0};
  for (int i = 0; i < ORDER; i++) {
    const bore_vec3 knot = knots[i].translation;
    point->position_by_knot[i] = at->share[i] - at->share[i + 1];
    point->acceleration_by_knot[i] = at->curve[i] - at->curve[i + 1];
    position = bore_add(position, bore_scale(point->position_by_knot[i], knot));
    velocity = bore_add(velocity, bore_scale(at->rate[i] - at->rate[i + 1], knot));
    acceleration = bore_add(acceleration, bore_scale(point->acceleration_by_knot[i], knot));
  }
  point->world_from_body.translation = position;
  point->velocity = velocity;
  point->acceleration = acceleration;
}

// Turns from the first knot through its share of each link. Until the end, the derivatives of the
// rate are along the world's axes.
static void blend_rotations(const bore_pose *knots, const bore_spline_link *links, const blend *at,
                            bore_spline_point *point) {
  const bore_mat3 zero = {0};
  bore_mat3 rotation = knots[0].rotation;
  bore_vec3 world_rate = {0};
  bore_mat3 *turn_by = point->turn_by_knot, *rate_by = point->rate_by_knot;
  turn_by[0] = bore_mat3_identity();
  rate_by[0] = zero;
  for (int i = 1; i < ORDER; i++) {
    const bore_turn part = bore_turn_of(bore_scale(at->share[i], links[i].turn));
    rotation = bore_mat3_multiply(rotation, part.rotation);
    const bore_mat3 turn_by_link =
        bore_mat3_add(zero, at->share[i], bore_mat3_multiply(rotation, part.jacobian));
    const bore_mat3 rate_by_link = bore_mat3_add(
        bore_mat3_multiply(bore_mat3_cross(world_rate), turn_by_link), at->rate[i], rotation);
    world_rate =
        bore_add(world_rate, bore_scale(at->rate[i], bore_mat3_apply(rotation, links[i].turn)));

    turn_by[i] = bore_mat3_multiply(turn_by_link, links[i].turn_by_knot);
    rate_by[i] = bore_mat3_multiply(rate_by_link, links[i].turn_by_knot);
    turn_by[i - 1] = bore_mat3_add(turn_by[i - 1], -1, turn_by[i]);
    rate_by[i - 1] = bore_mat3_add(rate_by[i - 1], -1, rate_by[i]);
  }
  const bore_mat3 body_from_world = bore_mat3_transpose(rotation);
  for (int i = 0; i < ORDER; i++) rate_by[i] = bore_mat3_multiply(body_from_world, rate_by[i]);
  point->world_from_body.rotation = rotation;
  point->rate = bore_mat3_apply(body_from_world, world_rate);
}

void bore_spline_at(const bore_spline *spline, double time_s, bore_spline_point *point) {
  const double place = time_s / spline->spacing_s;
  point->first = (size_t)fmin(fmax(place, 0), (double)(spline->count - ORDER));
  const blend at = blend_at(place - (double)point->first, spline->spacing_s);
  blend_positions(spline->knots + point->first, &at, point);
  blend_rotations(spline->knots + point->first, spline->links + point->first, &at, point);
}
