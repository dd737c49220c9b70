// octomap_insert POINTS VOXEL RANGE MAP.bt: inserts raw floats as one scan from the origin. Prints
// the least CPU seconds, the occupied and the free voxels, and then the same counts for MAP.bt with
// the number of its voxels that OctoMap gave the same state.
#include <octomap/octomap.h>

#include "mapped.h"
#include "timing.h"

static void print_counts(octomap::OcTree &tree) {
  size_t counts[2] = {0, 0};
  tree.expand();
  for (auto leaf = tree.begin_leafs(); leaf != tree.end_leafs(); ++leaf) {
    counts[tree.isNodeOccupied(*leaf) ? 0 : 1]++;
  }
  printf("%zu %zu ", counts[0], counts[1]);
}

int main(int count, char **arguments) {
  if (count != 5) return EXIT_FAILURE;
  const mapped_floats xyz = map_floats(arguments[1]);
  octomap::Pointcloud scan;
  for (size_t i = 0; i < xyz.count; i += 3) {
    scan.push_back(xyz.values[i], xyz.values[i + 1], xyz.values[i + 2]);
  }
  octomap::OcTree tree(strtod(arguments[2], nullptr));
  double best_s = INFINITY;
  for (int repeat = 0; repeat < 2; repeat++) {
    tree.clear();
    const double start_s = cpu_time_s();
    tree.insertPointCloud(scan, {0, 0, 0}, strtod(arguments[3], nullptr));
    best_s = fmin(best_s, cpu_time_s() - start_s);
  }
  printf("%g ", best_s);
  print_counts(tree);

  std::cerr.rdbuf(nullptr);  // OctoMap announces each file that it reads.
  octomap::OcTree ours(1);
  if (!ours.readBinary(arguments[4])) return EXIT_FAILURE;
  print_counts(ours);
  size_t same = 0;
  for (auto leaf = ours.begin_leafs(); leaf != ours.end_leafs(); ++leaf) {
    const octomap::OcTreeNode *node = tree.search(leaf.getKey());
    if (node != nullptr && tree.isNodeOccupied(node) == ours.isNodeOccupied(*leaf)) same++;
  }
  printf("%zu\n", same);
  return EXIT_SUCCESS;
}
