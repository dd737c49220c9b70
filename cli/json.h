// The library's values as JSON. Each function returns a new reference.
#ifndef CLI_JSON_H
#define CLI_JSON_H

#include <boresight/describe.h>
#include <boresight/math.h>
#include <jansson.h>

// null if it is not finite.
json_t *cli_json_number(double value);

json_t *cli_json_count(size_t count);
json_t *cli_json_vector(bore_vec3 vector);

// Four rows of four.
json_t *cli_json_pose(bore_pose pose);

// File names and contents need not be UTF-8. Such text gets '?' for each byte outside ASCII.
json_t *cli_json_text(const char *text);

// An object with a key for each member.
json_t *cli_json_result(const bore_description *description, const void *result);

#endif
