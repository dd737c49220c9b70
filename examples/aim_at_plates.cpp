// An auto-aim node, fed here from logs: aim_at_plates RIG.yaml CORNERS.csv GIMBAL.csv. In ROS 2,
// Aimer is the node, its two public calls are the subscriptions' callbacks, and the structs are its
// messages. The callbacks allocate nothing.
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
  int64_t stamp_ns;  // Of the exposure: rclcpp::Time(header.stamp).nanoseconds().
  std::vector<bore_plate_detection> plates;
};

struct AimMessage {
  bore_vec3 point_m;
  double yaw_rate_rad_s;
};

void check(bore_status status, const bore_reason &reason) {
  if (status != BORE_OK) throw std::runtime_error(reason.text);
}

class Aimer {
 public:
  // The rig is as `calibrate hand-eye` wrote it: one camera, mounted on "gimbal".
  explicit Aimer(const bore_rig &rig) {
    bore_reason reason;
    const bore_sensor *sensor = nullptr;
    check(bore_rig_camera(&rig, nullptr, &sensor, &reason), reason);
    bore_track_options options = bore_track_defaults();
    bore_pose *mount = &options.gimbal_from_camera;
    bore_mat6 *covariance = &options.mount_covariance;
    check(bore_rig_transform(&rig, "gimbal", sensor->name, mount, covariance, &reason), reason);
    double offset_s = 0;  // A rig from pictures at rest has none.
    if (bore_rig_time_offset(&rig, "gimbal", sensor->name, &offset_s, &options.clock_sigma_s,
                             nullptr) == BORE_OK) {
      offset_ns_ = std::llround(1e9 * offset_s);
    }
    bore_tracker *made = nullptr;
    check(bore_tracker_create(&sensor->camera, &options, &made, &reason), reason);
    tracker_.reset(made);
    stamps_ns_.reserve(2 * kept_attitudes);
    attitudes_.reserve(2 * kept_attitudes);
  }

  void on_attitude(int64_t stamp_ns, const bore_pose &world_from_gimbal) {
    if (stamps_ns_.size() == 2 * kept_attitudes) {
      stamps_ns_.erase(stamps_ns_.begin(), stamps_ns_.begin() + kept_attitudes);
      attitudes_.erase(attitudes_.begin(), attitudes_.begin() + kept_attitudes);
    }
    stamps_ns_.push_back(stamp_ns);
    attitudes_.push_back(world_from_gimbal);
  }

  // Call it for empty frames too: the target is then predicted until it counts as lost.
  std::optional<AimMessage> on_plates(const PlatesMessage &message) {
    const bore_trajectory gimbal{attitudes_.data(), stamps_ns_.data(), stamps_ns_.size(), gap_ns};
    bore_pose world_from_gimbal;
    const bore_track_frame frame{message.stamp_ns, &world_from_gimbal, message.plates.data(),
                                 std::min(message.plates.size(), estimates_.size())};
    bore_reason reason;
    if (bore_trajectory_at(&gimbal, message.stamp_ns + offset_ns_, &world_from_gimbal, &reason) !=
            BORE_OK ||
        bore_tracker_update(tracker_.get(), &frame, estimates_.data(), &reason) != BORE_OK) {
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
    return aim(forecast, world_from_gimbal.translation);
  }

 private:
  static constexpr int64_t latency_ns = 150000000;  // From the exposure to the hit.
  static constexpr int64_t gap_ns = 50000000;  // Attitudes further apart say nothing of between.
  static constexpr size_t kept_attitudes = 1000;

  // At the plate that will face the gimbal best, which may not be in view yet.
  static AimMessage aim(const bore_vehicle_forecast &forecast, bore_vec3 gimbal_m) {
    const bore_vec3 centre_m = forecast.vehicle.centre_m;
    const double bearing = std::atan2(centre_m.y - gimbal_m.y, centre_m.x - gimbal_m.x);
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
  int64_t offset_ns_ = 0;  // t_gimbal = t_camera + offset.
  std::vector<int64_t> stamps_ns_;
  std::vector<bore_pose> attitudes_;
};

// A frame's plates come a while after its exposure, when the attitudes around it are in.
void replay(Aimer &node, const bore_track_table &table, const bore_trajectory &gimbal) {
  constexpr int64_t delay_ns = 50000000;
  for (size_t row = 0, next = 0, frames = 1; row < table.count; frames++) {
    PlatesMessage message{table.stamps_ns[row], {}};
    while (row < table.count && table.stamps_ns[row] == message.stamp_ns) {
      message.plates.push_back(table.detections[row++]);
    }
    for (; next < gimbal.count && gimbal.stamps_ns[next] < message.stamp_ns + delay_ns; next++) {
      node.on_attitude(gimbal.stamps_ns[next], gimbal.poses[next]);
    }
    const std::optional<AimMessage> aim = node.on_plates(message);
    if (!aim || frames % 100 != 0) continue;
    std::printf("aim at (%.2f, %.2f, %.2f) m; it spins at %.0f rad/s\n", aim->point_m.x,
                aim->point_m.y, aim->point_m.z, aim->yaw_rate_rad_s);
  }
}

}  // namespace

int main(int count, char **paths) {
  bore_reason reason{"usage: aim_at_plates RIG.yaml CORNERS.csv GIMBAL.csv"};
  bore_rig rig{};
  bore_plate_list plates{};
  bore_motion_data gimbal{};
  int exit_code = 0;
  try {
    check(count == 4 ? bore_read_rig(paths[1], &rig, nullptr, &reason) : BORE_BAD_INPUT, reason);
    check(bore_read_plates(paths[2], nullptr, &plates, &reason), reason);
    check(bore_read_trajectory(paths[3], nullptr, &gimbal, &reason), reason);
    if (!gimbal.trajectory.stamps_ns) throw std::runtime_error("the attitudes have no stamps");
    Aimer node(rig);
    replay(node, plates.table, gimbal.trajectory);
  } catch (const std::exception &error) {
    std::fprintf(stderr, "%s\n", error.what());
    exit_code = 1;
  }
  bore_storage_destroy(gimbal.storage);
  bore_storage_destroy(plates.storage);
  bore_rig_free(&rig);
  return exit_code;
}
