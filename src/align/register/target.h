// A prepared target.
#ifndef BORE_ALIGN_REGISTER_TARGET_H
#define BORE_ALIGN_REGISTER_TARGET_H

#include <boresight/register.h>

#include "align/register/scan.h"

struct bore_target {
  bore_arena memory;
  bore_scan scan;
};

#endif
