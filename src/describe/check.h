// What the summary and the report of a check share.
#ifndef BORE_DESCRIBE_CHECK_H
#define BORE_DESCRIBE_CHECK_H

#include <boresight/check.h>

#include "describe/summary.h"

// Such as "holds, to 0.2 deg".
bore_phrase bore_phrase_finding(const bore_finding *finding);

#endif
