// A map as OctoMap's binary tree, as a PLY mesh, or as points.
#include <boresight/map_files.h>
#include <stdlib.h>

#include "base/status.h"
#include "io/cloud/field.h"
#include "io/file.h"
#include "io/text/number.h"
#include "map/voxels.h"

// A .bt file has two bytes for each inner node, depth first, with these two bits for each child.
enum { UNKNOWN = BORE_VOXEL_UNKNOWN, FREE = BORE_VOXEL_FREE, INNER = 3 };
_Static_assert(UNKNOWN == 0 && FREE == 1 && BORE_VOXEL_OCCUPIED == 2, "as OctoMap codes them");

enum { TREE_DEPTH = 16, BLOCK_DEPTH = 3, TREE_REACH = 1 << (TREE_DEPTH - 1) };

typedef struct {
  uint64_t path;  // Three bits for each level from the root, and zeros for those within the block.
  const bore_block *block;
} tree_block;

typedef struct {
  const bore_map *map;
  const tree_block *next, *end;  // In the order of their paths.
  uint16_t *inner;
  size_t inner_count, node_count;
} octree;

static int compare_paths(const void *a, const void *b) {
  const uint64_t first = ((const tree_block *)a)->path, second = ((const tree_block *)b)->path;
  return (first > second) - (first < second);
}

// False if the tree does not reach the block.
static bool find_path(const bore_map *map, const bore_block *block, tree_block *found) {
  const bore_index voxel = bore_index_of(block->key, 0);
  *found = (tree_block){0, block};
  for (int axis = 0; axis < 3; axis++) {
    const double key = voxel.at[axis] + map->corner[axis] + TREE_REACH;
    if (key < 0 || key >= 2 * TREE_REACH) return false;
    for (int bit = 0; bit < TREE_DEPTH; bit++) {
      found->path |= ((uint64_t)key >> bit & 1) << (3 * bit + axis);
    }
  }
  return true;
}

// Writes the node that is `height` above the voxels, unless its children are equal leaves.
static unsigned write_node(octree *tree, uint64_t path, int height, int place) {
  if (height == 0) return bore_state_in(tree->map, tree->next->block, place);
  const bool is_empty = tree->next == tree->end || (tree->next->path ^ path) >> 3 * height;
  if (height >= BLOCK_DEPTH && is_empty) return UNKNOWN;
  const size_t own = tree->inner_count++;
  const int level = height - 1;
  unsigned children = 0;
  size_t known = 0;
  for (int i = 0; i < 8; i++) {
    const int step = height > BLOCK_DEPTH ? 0 : (i & 1) | (i & 2) << 2 | (i & 4) << 4;
    const unsigned child =
        write_node(tree, path | (uint64_t)i << 3 * level, level, place | step << level);
    children |= child << 2 * i;
    known += child != UNKNOWN;
  }
  if (height == BLOCK_DEPTH) tree->next++;
  const unsigned first = children & 3;
  if (first != INNER && children == first * 0x5555) {
    tree->inner_count = own;
    return first;
  }
  tree->inner[own] = (uint16_t)children;
  tree->node_count += known;
  return INNER;
}

static bore_status write_octree(const bore_map *map, bore_arena *arena, const bore_output *output) {
  const size_t count = map->blocks.count;
  tree_block *blocks = BORE_NEW(arena, tree_block, count);
  uint16_t *inner = BORE_NEW(arena, uint16_t, (count + 1) * (64 + 8 + TREE_DEPTH));
  if (arena->exhausted) return bore_fail(output->reason, BORE_NO_MEMORY, "out of memory");
  for (size_t i = 0; i < count; i++) {
    if (find_path(map, map->blocks.blocks + i, blocks + i)) continue;
    return bore_fail(output->reason, BORE_BAD_INPUT,
                     "%s: OctoMap reaches only %g m from the origin with these voxels; move the "
                     "poses nearer to it, or write .ply",
                     output->path, TREE_REACH * map->options.voxel_m);
  }
  qsort(blocks, count, sizeof *blocks, compare_paths);
  octree tree = {map, blocks, blocks + count, inner, 0, 0};
  tree.node_count += write_node(&tree, 0, TREE_DEPTH, 0) != UNKNOWN ? 1 : 0;
  char voxel[BORE_NUMBER_BYTES + 1];
  *bore_print_double(voxel, map->options.voxel_m) = '\0';
  fprintf(output->stream, "# Octomap OcTree binary file\nid OcTree\nsize %zu\nres %s\ndata\n",
          tree.node_count, voxel);
  fwrite(inner, sizeof *inner, tree.inner_count, output->stream);
  return BORE_OK;
}

static bool fits_floats(const bore_mesh *mesh) {
  for (size_t i = 0; i < mesh->vertex_count; i++) {
    if (bore_norm(mesh->vertices[i]) >= BORE_FLOAT_RANGE) return false;
  }
  return true;
}

static void write_mesh(const bore_mesh *mesh, FILE *stream) {
  const bool is_narrow = fits_floats(mesh);
  const char *type = is_narrow ? "float" : "double";
  fprintf(stream,
          "ply\nformat binary_little_endian 1.0\nelement vertex %zu\n"
          "property %s x\nproperty %s y\nproperty %s z\n"
          "element face %zu\nproperty list uchar int vertex_indices\nend_header\n",
          mesh->vertex_count, type, type, type, mesh->triangle_count);
  for (const bore_vec3 *at = mesh->vertices; at < mesh->vertices + mesh->vertex_count; at++) {
    const float narrow[3] = {(float)at->x, (float)at->y, (float)at->z};
    fwrite(is_narrow ? (const void *)narrow : at, is_narrow ? sizeof narrow : sizeof *at, 1,
           stream);
  }
  for (size_t i = 0; i < mesh->triangle_count; i++) {
    fputc(3, stream);
    fwrite(mesh->triangles[i], sizeof *mesh->triangles, 1, stream);
  }
}

static bore_status write_surface(const char *path, const bore_mesh *mesh, bool has_faces,
                                 bore_reason *reason) {
  if (!mesh->vertex_count) {
    return bore_fail(reason, BORE_BAD_INPUT,
                     "%s: the map has no surface; use larger voxels or a longer range", path);
  }
  if (has_faces) {
    bore_output output;
    const bore_status status = bore_output_open(&output, path, reason);
    if (status != BORE_OK) return status;
    write_mesh(mesh, output.stream);
    return bore_output_finish(&output, BORE_OK);
  }
  const bore_points points = bore_points_from_doubles((double *)mesh->vertices, mesh->vertex_count);
  const bore_cloud_data data = {.cloud = {points, .viewpoint_kind = BORE_VIEWPOINT_NONE}};
  bore_write_cloud_result written;
  const bore_status status = bore_write_cloud(path, NULL, &data, &written);
  return status == BORE_OK ? status : bore_fail(reason, status, "%s", written.reason.text);
}

bore_status bore_check_map_path(const char *path, bore_reason *reason) {
  if (bore_path_ends_with(path, ".bt") || bore_is_cloud_path(path)) return BORE_OK;
  return bore_fail(reason, BORE_BAD_INPUT,
                   "%s: end the name in .bt, .ply or another cloud's extension", path);
}

bore_status bore_write_map(const char *path, const bore_map *map, bool as_points,
                           bore_reason *reason) {
  bore_status status = bore_check_map_path(path, reason);
  if (status != BORE_OK) return status;
  if (bore_path_ends_with(path, ".bt")) {
    bore_output output;
    status = bore_output_open(&output, path, reason);
    if (status != BORE_OK) return status;
    bore_arena arena = {0};
    status = write_octree(map, &arena, &output);
    bore_arena_free(&arena);
    return bore_output_finish(&output, status);
  }
  bore_mesh mesh;
  const bool has_faces =
      !as_points && map->options.kind == BORE_MAP_TSDF && bore_path_ends_with(path, ".ply");
  status = bore_map_surface(map, &mesh, reason);
  if (status == BORE_OK) status = write_surface(path, &mesh, has_faces, reason);
  bore_mesh_free(&mesh);
  return status;
}
