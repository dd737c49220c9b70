// Looks for a mistake in the data that explains why no rigid pose fits well.
#ifndef BORE_ALIGN_REGISTER_DIAGNOSE_H
#define BORE_ALIGN_REGISTER_DIAGNOSE_H

#include "align/register/scan.h"

// Each returns BORE_INCONSISTENT, with a reason, if the mistake explains the scans far better than
// the best rigid pose, which scored `score`. Otherwise they return BORE_OK.
bore_status bore_diagnose_unit(bore_work *work, const bore_cloud *source, const bore_scan *target,
                               double score, bore_reason *reason);
bore_status bore_diagnose_mirror(bore_work *work, const bore_cloud *source, const bore_scan *target,
                                 double score, bore_reason *reason);

// BORE_UNDERDETERMINED, with a reason, if the scan is a line and no surface.
bore_status bore_diagnose_line(const bore_scan *scan, const char *name, bore_reason *reason);

#endif
