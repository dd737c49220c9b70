// Prints the man page, from the table of commands.
#include "../help.h"
#include "../options.h"

// Writes lines that roff shows as they are: quotes and dashes stay ones that a shell accepts.
static void put_lines(const char *text) {
  bool starts_line = true;
  for (; *text; text++) {
    if (starts_line && *text == '.') fputs("\\&", stdout);
    if (*text == '-') {
      fputs("\\-", stdout);
    } else if (*text == '\'' || *text == '\\') {
      fputs(*text == '\'' ? "\\(aq" : "\\e", stdout);
    } else {
      putchar(*text);
    }
    starts_line = *text == '\n';
  }
  if (!starts_line) putchar('\n');
}

static void put_option(const cli_option *option) {
  fputs(".TP\n.B ", stdout);
  if (option->letter) printf("\\-%c, ", option->letter);
  put_lines(cli_option_spelling(option).text);
  put_lines(option->help);
}

static void put_command(const cli_command *command) {
  printf(".SS boresight %s [OPTIONS] ", command->name);
  put_lines(command->operands);
  put_lines(command->description);
  for (const cli_option *option = command->options; option && option->name; option++) {
    put_option(option);
  }
  puts(".PP\nExamples:\n.EX");
  put_lines(command->examples);
  puts(".EE");
}

int main(void) {
  printf(".TH BORESIGHT 1 \"\" \"boresight %s\" \"User Commands\"\n", bore_version());
  puts(
      ".SH NAME\nboresight \\- put a robot's sensors into one frame, and say how sure it is\n"
      ".SH SYNOPSIS\n.B boresight\n.IR COMMAND \" [\" OPTIONS \"] ...\"\n"
      ".SH COMMANDS");
  for (const cli_command *const *command = cli_commands; *command; command++) put_command(*command);

  puts(".SH OPTIONS OF EVERY COMMAND");
  const cli_option *option = NULL;
  for (size_t i = 0; (option = cli_option_at(&(cli_command){0}, i)); i++) put_option(option);

  puts(".SH EXIT STATUS");
  put_lines(CLI_EXIT_CODES);
  return fflush(stdout) != 0;
}
