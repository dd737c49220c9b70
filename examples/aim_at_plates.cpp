// The per-frame loop of an auto-aim node, fed here by the simulator. In ROS 2, Aimer is the node,
// on_plates() its subscription's callback, and the two structs are its messages. The callback
// allocates nothing.
#include <boresight/boresight.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdio>
#include <memory>
#include <optional>
#include <stdexcept>
#include <vector>

namespace {

struct PlatesMessage {
  int64_t stamp_ns;             // Of the exposure: rclcpp::Time(header.stamp).nanoseconds().
  bore_pose world_from_camera;  // At that stamp, as tf2's lookupTransform() gives it.
  std::vector<bore_plate_detection> plates;
};

struct AimMessage {
  bore_vec3 point_m;
  double yaw_rate_rad_s;
};

class Aimer {
 public:
  explicit Aimer(const bore_camera &camera) {
    bore_tracker *made = nullptr;
    bore_reason reason;
    if (bore_tracker_create(&camera, nullptr, &made, &reason) != BORE_OK) {
      throw std::runtime_error(reason.text);
    }
    tracker_.reset(made);
  }

  // Call it for empty frames too: the target is then predicted until it counts as lost.
  std::optional<AimMessage> on_plates(const PlatesMessage &message) {
    const bore_track_frame frame{message.stamp_ns, &message.world_from_camera,
                                 message.plates.data(),
                                 std::min(message.plates.size(), estimates_.size())};
    bore_reason reason;
    if (bore_tracker_update(tracker_.get(), &frame, estimates_.data(), &reason) != BORE_OK) {
      std::fprintf(stderr, "%s\n", reason.text);  // RCLCPP_WARN_THROTTLE
      return std::nullopt;
    }
    size_t longest = BORE_CONFIRMING_FRAMES - 1;
    for (size_t i = 0; i < frame.count; i++) {
      if (estimates_[i].frames_seen <= longest) continue;
      longest = estimates_[i].frames_seen;
      target_ = estimates_[i].track;
    }
    bore_vehicle_forecast forecast;
    if (!bore_tracker_predict(tracker_.get(), target_, message.stamp_ns + latency_ns, &forecast)) {
      return std::nullopt;
    }
    return aim(forecast, message.world_from_camera.translation);
  }

 private:
  static constexpr int64_t latency_ns = 150000000;  // From the exposure to the hit.

  // At the plate that will face the camera best, which may not be in view yet.
  static AimMessage aim(const bore_vehicle_forecast &forecast, bore_vec3 camera_m) {
    const bore_vec3 centre_m = forecast.vehicle.centre_m;
    const double bearing = std::atan2(centre_m.y - camera_m.y, centre_m.x - camera_m.x);
    const bore_plate *best =
        std::max_element(forecast.plates, forecast.plates + forecast.plate_count,
                         [bearing](const bore_plate &a, const bore_plate &b) {
                           return std::cos(a.yaw_rad - bearing) < std::cos(b.yaw_rad - bearing);
                         });
    return {best->world_from_plate.translation, forecast.vehicle.yaw_rate_rad_s};
  }

  std::unique_ptr<bore_tracker, void (*)(bore_tracker *)> tracker_{nullptr, bore_tracker_destroy};
  std::array<bore_plate_estimate, BORE_MOST_DETECTIONS> estimates_{};
  size_t target_ = 0;
};

}  // namespace

int main() {
  const bore_plate_scene scene = bore_plate_scene_defaults();
  bore_plate_run run;
  if (bore_sim_plates(&scene, 1, &run, nullptr) != BORE_OK) return 1;
  Aimer node(run.camera);
  const bore_track_table &table = run.table;
  for (size_t row = 0; row < table.count;) {
    PlatesMessage message{table.stamps_ns[row], table.world_from_gimbal[row], {}};
    while (row < table.count && table.stamps_ns[row] == message.stamp_ns) {
      message.plates.push_back(table.detections[row++]);
    }
    const std::optional<AimMessage> aim = node.on_plates(message);
    if (!aim || message.stamp_ns % 1000000000 != 0) continue;
    std::printf("aim at (%.2f, %.2f, %.2f) m; it spins at %.0f rad/s\n", aim->point_m.x,
                aim->point_m.y, aim->point_m.z, aim->yaw_rate_rad_s);
  }
  bore_plate_run_free(&run);
}
