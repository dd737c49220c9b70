// One line on a terminal's standard error that says what long work is doing, and for how long.
#ifndef CLI_PROGRESS_H
#define CLI_PROGRESS_H

// Names the present stage, such as "reading a.pcd". Nothing shows in the first half second.
__attribute__((format(printf, 1, 2))) void cli_progress(const char *format, ...);

// Wipes the line.
void cli_progress_end(void);

// Seconds since this was first called.
double cli_elapsed_s(void);

#endif
