// Runs one command, and turns its outcome into text or JSON and an exit code.
#include <boresight/cuda.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/status.h"
#include "help.h"
#include "json.h"
#include "options.h"
#include "progress.h"

enum { EXIT_BAD_INPUT = 1, EXIT_WRONG_USAGE = 2, EXIT_NOT_TRUSTWORTHY = 3 };
enum { MAX_THREADS = 1024 };

static bool lacks_memory;

// What follows `word` in a command's name: "" for a name of one word, or the second of two. NULL if
// the name starts with another word.
static const char *rest_of_name(const cli_command *command, const char *word) {
  const size_t length = strcspn(command->name, " ");
  if (strlen(word) != length || strncmp(command->name, word, length) != 0) return NULL;
  return command->name + length + (command->name[length] == ' ');
}

static const cli_command *find_command(const char *first, const char *second) {
  for (const cli_command *const *command = cli_commands; *command; command++) {
    const char *rest = rest_of_name(*command, first);
    if (rest && (!*rest || strcmp(rest, second) == 0)) return *command;
  }
  return NULL;
}

// Looks ahead, so that a mistake earlier on the line is reported as JSON too.
static bool asks_for_json(int count, char **arguments) {
  for (int i = 1; i < count && strcmp(arguments[i], "--") != 0; i++) {
    if (strcmp(arguments[i], "--json") == 0) return true;
  }
  return false;
}

static bool asks_for_help(const char *word) {
  return !strcmp(word, "--help") || !strcmp(word, "-h") || !strcmp(word, "help");
}

// Whether the word starts commands of two words, as "calibrate" does.
static bool is_family(const char *word) {
  for (const cli_command *const *command = cli_commands; *command; command++) {
    if (rest_of_name(*command, word)) return true;
  }
  return false;
}

static bore_status refuse_command(const char *first, cli_call *call) {
  const bool in_family = is_family(first);
  if (in_family) {
    cli_wrong_usage(call, "%s takes a second word; choose from", first);
  } else if (*first && *first != '-') {
    cli_wrong_usage(call, "there is no command \"%s\"; choose from", first);
  } else {
    cli_wrong_usage(call, "name a command first; choose from");
  }
  const char *separator = "";
  for (const cli_command *const *command = cli_commands; *command; command++) {
    if (in_family && !rest_of_name(*command, first)) continue;
    bore_reason_append(&call->reason, "%s %s", separator, (*command)->name);
    separator = ",";
  }
  return BORE_BAD_INPUT;
}

static bore_status run_without_command(const char *first, const char *second, cli_call *call) {
  if (!strcmp(first, "--version")) {
    fprintf(call->summary, "boresight %s\n", bore_version());
    json_object_set_new(call->json, "version", json_string(bore_version()));
    return BORE_OK;
  }
  if (asks_for_help(first) || (is_family(first) && asks_for_help(second))) {
    cli_common.help = true;
    cli_help_program(call->summary);
    return BORE_OK;
  }
  return refuse_command(first, call);
}

static bore_status run_command(const cli_command *command, int count, char **arguments,
                               cli_call *call) {
  bore_status status = cli_parse(command, count, arguments, call);
  if (status != BORE_OK) return status;
  if (cli_common.help) {
    cli_help_command(command, call->summary);
    return BORE_OK;
  }
  if (cli_common.threads > MAX_THREADS) {
    return cli_wrong_usage(call, "--threads is at most %d", MAX_THREADS);
  }
  call->compute.simd = (bore_simd)cli_common.simd;
  if (!bore_simd_supported(call->compute.simd)) {
    return cli_wrong_usage(call, "this CPU lacks %s; its widest SIMD target is %s",
                           bore_simd_name(call->compute.simd), bore_simd_name(bore_simd_widest()));
  }
  call->compute.pool = bore_pool_create(cli_common.threads);
  if (!call->compute.pool) return bore_fail(&call->reason, BORE_NO_MEMORY, "out of memory");
  bore_device *device = NULL;
  if (cli_common.device) status = bore_cuda_open(&device, &call->reason);
  call->compute.device = device;
  if (status == BORE_OK) status = command->run(call);
  bore_cuda_close(device);
  bore_pool_destroy(call->compute.pool);
  return status;
}

static const char *status_name(const cli_call *call, bore_status status) {
  if (call->wrong_usage) return "wrong_usage";
  return bore_status_name(status == BORE_FILE_ERROR ? BORE_BAD_INPUT : status);
}

static int exit_code(const cli_call *call, bore_status status) {
  if (call->wrong_usage) return EXIT_WRONG_USAGE;
  if (status == BORE_OK) return EXIT_SUCCESS;
  return bore_status_has_result(status) ? EXIT_NOT_TRUSTWORTHY : EXIT_BAD_INPUT;
}

static void print_json(const cli_call *call, bore_status status, const char *summary) {
  json_t *object = json_pack("{ss}", "status", status_name(call, status));
  if (status != BORE_OK) json_object_set_new(object, "reason", cli_json_text(call->reason.text));
  if (cli_common.help) json_object_set_new(object, "help", cli_json_text(summary));
  json_object_update(object, call->json);
  json_object_set_new(object, "compute_s", cli_json_number(call->compute_s));
  json_dumpf(object, stdout, 0);
  putchar('\n');
  json_decref(object);
}

static void print_text(const cli_command *command, const cli_call *call, bore_status status,
                       const char *summary) {
  fputs(summary, stdout);
  fflush(stdout);
  if (call->wrong_usage) {
    fprintf(stderr, "boresight: %s\nSee: boresight %s%s--help\n", call->reason.text,
            command ? command->name : "", command ? " " : "");
  } else if (status != BORE_OK) {
    fprintf(stderr, "boresight: %s: %s\n", status_name(call, status), call->reason.text);
  }
}

// A key that jansson could not add would otherwise just be missing.
static void *allocate_for_json(size_t size) {
  void *bytes = malloc(size);
  lacks_memory |= !bytes;
  return bytes;
}

int main(int count, char **arguments) {
  cli_elapsed_s();
  signal(SIGXFSZ, SIG_IGN);  // The write fails instead, which has a message.
  json_set_alloc_funcs(allocate_for_json, free);
  char *summary = NULL;
  size_t summary_size = 0;
  cli_call call = {.summary = open_memstream(&summary, &summary_size), .json = json_object()};
  if (!call.summary || !call.json) {
    perror("boresight");
    return EXIT_BAD_INPUT;
  }

  cli_common.json = asks_for_json(count, arguments);
  const char *first = count > 1 ? arguments[1] : "";
  const char *second = count > 2 ? arguments[2] : "";
  const cli_command *command = find_command(first, second);
  const int words = command && strchr(command->name, ' ') ? 2 : 1;
  const bore_status status = command ? run_command(command, count - words, arguments + words, &call)
                                     : run_without_command(first, second, &call);
  cli_progress_end();
  lacks_memory |= ferror(call.summary) != 0;
  lacks_memory |= fclose(call.summary) != 0 || !summary;
  if (call.writes_to_stdout) dup2(STDERR_FILENO, STDOUT_FILENO);
  if (cli_common.json && !lacks_memory) {
    print_json(&call, status, summary);
  } else if (!lacks_memory) {
    print_text(command, &call, status, summary);
  }
  free(summary);
  json_decref(call.json);

  if (lacks_memory) {
    fputs("boresight: no_memory: out of memory while printing the result; free some\n", stderr);
    return EXIT_BAD_INPUT;
  }
  if (fflush(stdout) == 0 && !ferror(stdout)) return exit_code(&call, status);
  perror("boresight: cannot write to standard output");
  return EXIT_BAD_INPUT;
}
