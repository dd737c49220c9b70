#include "math/mat6.h"

#include "math/mat3.h"

bore_mat6 bore_mat6_identity(void) {
  bore_mat6 identity = {0};
  for (int i = 0; i < 6; i++) identity.m[i][i] = 1;
  return identity;
}

bore_mat6 bore_mat6_from_rotation(bore_mat3 a_from_b) {
  bore_mat6 turn = {0};
  for (int i = 0; i < 3; i++) {
    for (int j = 0; j < 3; j++) turn.m[i][j] = turn.m[3 + i][3 + j] = a_from_b.m[i][j];
  }
  return turn;
}

bore_mat6 bore_mat6_from_lever(bore_vec3 lever) {
  const bore_mat3 cross = bore_mat3_cross(lever);
  bore_mat6 moved = bore_mat6_identity();
  for (int i = 0; i < 3; i++) {
    for (int j = 0; j < 3; j++) moved.m[i][3 + j] = -cross.m[i][j];
  }
  return moved;
}

bore_mat6 bore_mat6_mirrored(bore_mat6 lower) {
  for (int i = 0; i < 6; i++) {
    for (int j = 0; j < i; j++) lower.m[j][i] = lower.m[i][j];
  }
  return lower;
}

void bore_mat6_add(bore_mat6 *sum, double factor, const bore_mat6 *a) {
  for (int i = 0; i < 6; i++) {
    for (int j = 0; j < 6; j++) sum->m[i][j] += factor * a->m[i][j];
  }
}

void bore_mat6_add_outer(bore_mat6 *sum, double factor, const double v[6]) {
  for (int i = 0; i < 6; i++) {
    for (int j = 0; j < 6; j++) sum->m[i][j] += factor * (v[i] * v[j]);
  }
}

void bore_mat6_apply(const bore_mat6 *a, const double v[6], double product[6]) {
  for (int i = 0; i < 6; i++) {
    double sum = 0;
    for (int j = 0; j < 6; j++) sum += a->m[i][j] * v[j];
    product[i] = sum;
  }
}

bore_mat6 bore_mat6_sandwich(const bore_mat6 *outer, const bore_mat6 *inner) {
  bore_mat6 product;
  for (int j = 0; j < 6; j++) {
    double half[6], column[6];
    bore_mat6_apply(inner, outer->m[j], half);
    bore_mat6_apply(outer, half, column);
    for (int i = j; i < 6; i++) product.m[i][j] = product.m[j][i] = column[i];
  }
  return product;
}
