// Recognises pairs that a mirror image, a scale or a stretch fits, and a rigid motion does not.
#ifndef BORE_ALIGN_PAIRED_DIAGNOSE_H
#define BORE_ALIGN_PAIRED_DIAGNOSE_H

#include "align/paired/consensus.h"

// BORE_INCONSISTENT with the cause, or else BORE_OK. The consensus counts only if it was `found`.
bore_status bore_diagnose(bore_work *work, const bore_rows *rows, const bore_consensus *consensus,
                          bool found, bore_reason *reason);

#endif
