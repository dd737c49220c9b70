// Prints the completion script for bash, from the table of commands.
#include <string.h>

#include "../options.h"

// The case for the word after an option. Where there are no words to offer, bash offers files.
static void put_values(const cli_command *command, const cli_option *option) {
  printf("    '%s':--%s", command->name, option->name);
  if (option->letter) printf(" | '%s':-%c", command->name, option->letter);
  if (!option->choice) {
    puts(") return ;;");
    return;
  }
  cli_spelling spelling = cli_option_spelling(option);
  for (char *bar = spelling.text; (bar = strchr(bar, '|'));) *bar = ' ';
  printf(") words='%s' ;;\n", strchr(spelling.text, ' ') + 1);
}

static void put_command(const cli_command *command) {
  const cli_option *option = NULL;
  for (size_t i = 0; (option = cli_option_at(command, i)); i++) {
    if (!option->flag) put_values(command, option);
  }
  printf("    '%s':*) [[ $word == -* ]] && words='", command->name);
  for (size_t i = 0; (option = cli_option_at(command, i)); i++) printf(" --%s", option->name);
  puts("' ;;");
}

// A name of two words is completed one word at a time.
int main(void) {
  fputs(
      "# Completion of boresight's commands, options and choices, for bash.\n"
      "_boresight() {\n"
      "  local names=(",
      stdout);
  for (const cli_command *const *command = cli_commands; *command; command++) {
    printf(" '%s'", (*command)->name);
  }
  puts(
      " )\n"
      "  local command=${COMP_WORDS[1]} word=${COMP_WORDS[COMP_CWORD]} words= name\n"
      "  ((COMP_CWORD > 1)) || command= words=\"--help --version ${names[*]%% *}\"\n"
      "  for name in \"${names[@]}\"; do\n"
      "    [[ $COMP_CWORD == 2 && $name == \"$command \"* ]] && words+=\" ${name#* }\"\n"
      "    [[ $COMP_CWORD -gt 2 && $name == \"$command ${COMP_WORDS[2]}\" ]] && command=$name\n"
      "  done\n"
      "  case $command:${COMP_WORDS[COMP_CWORD - 1]} in");
  for (const cli_command *const *command = cli_commands; *command; command++) put_command(*command);
  puts(
      "  esac\n"
      "  COMPREPLY=($(compgen -W \"$words\" -- \"$word\"))\n"
      "}\n"
      "complete -o default -F _boresight boresight");
  return fflush(stdout) != 0;
}
