#include "io/cloud/times.h"

#include "cloud/points.h"
#include "io/cloud/field.h"

const bore_field *bore_time_field(const bore_cloud_data *data) {
  const bore_field_list fields = {(bore_field *)data->fields, data->field_count};
  return bore_find_named(fields, "time t timestamp offset_time");
}

bool bore_read_point_times(const bore_cloud_data *data, const bore_field *field, int64_t stamp_ns,
                           double *times_s) {
  const double stamp_s = 1e-9 * (double)stamp_ns;
  for (int reading = 0; reading < 4; reading++) {
    const double unit_s = reading < 2 && bore_type_is_real(field->type) ? 1 : 1e-9;
    bool fits = true;
    for (size_t i = 0; fits && i < data->cloud.points.count; i++) {
      times_s[i] = unit_s * bore_field_at(field, i) - (reading % 2 ? stamp_s : 0);
      fits = !(fabs(times_s[i]) > 1) || !bore_is_return(bore_point_at(&data->cloud.points, i));
    }
    if (fits) return true;
  }
  return false;
}
