// Puts a test's own function in the place of one that tests/CMakeLists.txt lists.
#ifndef BORE_TESTS_WRAP_H
#define BORE_TESTS_WRAP_H

// With --wrap=NAME, the linker sends calls of NAME to __wrap_NAME, and __real_NAME to NAME.
#define WRAP(type, name, parameters)                    \
  type real_##name parameters __asm__("__real_" #name); \
  type wrap_##name parameters __asm__("__wrap_" #name); \
  type wrap_##name parameters

#endif
