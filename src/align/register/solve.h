// The course of one registration, from prepared scans to a judged result. Most pairs are settled by
// the first, quick attempt; only doubtful ones pay for a harder look.
#ifndef BORE_ALIGN_REGISTER_SOLVE_H
#define BORE_ALIGN_REGISTER_SOLVE_H

#include <boresight/register.h>

#include "align/register/scan.h"

// `cloud` is the one that `source` was made from.
bore_status bore_solve_registration(bore_work *work, const bore_cloud *cloud,
                                    const bore_scan *source, const bore_scan *target,
                                    const bore_register_options *options,
                                    bore_register_result *result);

#endif
