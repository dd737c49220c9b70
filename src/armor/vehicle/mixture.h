// One filter for each motion model, weighted by how well it predicts: the interacting multiple
// model filter (Blom and Bar-Shalom 1988).
#ifndef BORE_ARMOR_VEHICLE_MIXTURE_H
#define BORE_ARMOR_VEHICLE_MIXTURE_H

#include "armor/vehicle/motion.h"

typedef struct {
  bore_gaussian models[BORE_MOTIONS];
  bore_gaussian blend;  // The mean and covariance of all together, as of bore_mixture_blend().
  double weights[BORE_MOTIONS];
} bore_mixture;

// Starts every model from `blend`.
void bore_mixture_start(bore_mixture *mixture);

// Lets the vehicle change its model, and moves each on. The blend must be up to date.
void bore_mixture_predict(bore_mixture *mixture, bore_plate_type type, bore_interval interval);

// The logarithm of the innovations' density, under all the models together.
double bore_mixture_likelihood(const bore_mixture *mixture,
                               const bore_innovation innovations[BORE_MOTIONS]);

// Updates each model with its own innovation, and shifts the weights to those that foresaw it.
void bore_mixture_update(bore_mixture *mixture, const bore_innovation innovations[BORE_MOTIONS]);

void bore_mixture_blend(bore_mixture *mixture);

bore_motion_model bore_mixture_leader(const bore_mixture *mixture);

#endif
