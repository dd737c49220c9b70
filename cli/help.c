#include "help.h"

#include "options.h"

void cli_help_program(FILE *text) {
  fputs(
      "boresight puts a robot's sensors into one frame and on one clock,\n"
      "and says how sure it is.\n\n"
      "Usage: boresight COMMAND [OPTIONS] ...\n"
      "       boresight COMMAND --help\n"
      "       boresight --version\n\n"
      "Commands:\n",
      text);
  for (const cli_command *const *command = cli_commands; *command; command++) {
    fprintf(text, "  %-20s  %s\n", (*command)->name, (*command)->purpose);
  }
  fputs("\nExample:\n  boresight register a.pcd b.pcd\n\n" CLI_EXIT_CODES, text);
}

void cli_help_command(const cli_command *command, FILE *text) {
  fprintf(text, "Usage: boresight %s [OPTIONS] %s\n\n%s\nOptions:\n", command->name,
          command->operands, command->description);
  const cli_option *option = NULL;
  for (size_t i = 0; (option = cli_option_at(command, i)); i++) {
    fputs("  ", text);
    if (option->letter) fprintf(text, "-%c, ", option->letter);
    fprintf(text, "%s\n        %s\n", cli_option_spelling(option).text, option->help);
  }
  fprintf(text, "\nExamples:\n%s", command->examples);
}
