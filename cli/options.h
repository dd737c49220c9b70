// Reads a command's arguments as its table of options describes them.
#ifndef CLI_OPTIONS_H
#define CLI_OPTIONS_H

#include "command.h"
#include "io/text/units.h"

// What the options of every command set.
typedef struct {
  bool json, help;
  uint64_t threads;
  int simd;
  int device;  // Into cli_device_names. Only a command with CLI_DEVICE_OPTION sets it.
} cli_common_settings;

extern cli_common_settings cli_common;

extern const char *const cli_device_names[];

// clang-format off
#define CLI_DEVICE_OPTION                                          \
  {"device", "where to work (default: cpu); cuda is experimental", \
   .choice = &cli_common.device, .choices = cli_device_names}
// clang-format on

// The command's own options, then the common ones, then NULL.
const cli_option *cli_option_at(const cli_command *command, size_t index);

// How an option is typed, such as "--method gicp|plane|point".
typedef struct {
  char text[128];
} cli_spelling;

cli_spelling cli_option_spelling(const cli_option *option);

// Stores the options' values and the call's operands. `arguments[0]` is the command's name.
bore_status cli_parse(const cli_command *command, int count, char **arguments, cli_call *call);

// Takes a unit off the front of the text, and returns its size in SI: 1 if there is none, and NaN
// if it is not of this dimension.
double cli_take_unit(const char **text, bore_dimension dimension);

#endif
