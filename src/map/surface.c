// A TSDF's surface by marching cubes (Lorensen and Cline, 1987), with loops traced in place of the
// table of cases. A cell joins the centres of eight voxels, and is named by the first.
#include <stdlib.h>

#include "base/status.h"
#include "map/voxels.h"

// A block's distances with those of the next layer of voxels, by z, y and x. NaN where unknown.
typedef struct {
  float at[9][9][9];
} window;

typedef struct {
  const bore_map *map;
  bore_mesh *mesh;                            // Until it has arrays, it only counts.
  uint32_t (*numbers)[BORE_BLOCK_VOXELS][3];  // Of each edge's vertex plus one, or zero.
} mesher;

enum { EDGE_NUMBERS = 24 };

static void fill_window(const bore_map *map, uint64_t key, window *distances) {
  const bore_tsdf_block *blocks[8];
  for (uint64_t i = 0; i < 8; i++) {
    const uint64_t step = (i & 1) | (i >> 1 & 1) << BORE_KEY_BITS | i >> 2 << 2 * BORE_KEY_BITS;
    const bore_block *block = bore_blocks_find(&map->blocks, key + step);
    blocks[i] = block ? block->data : NULL;
  }
  for (int i = 0; i < 9 * 9 * 9; i++) {
    const int x = i % 9, y = i / 9 % 9, z = i / 81;
    const bore_tsdf_block *block = blocks[x / 8 + y / 8 * 2 + z / 8 * 4];
    const int place = bore_place_in_block((bore_index){{x, y, z}});
    distances->at[z][y][x] = block && block->weight[place] > 0 ? block->distance[place] : NAN;
  }
}

// False unless all eight are known, and the surface passes between them.
static bool read_cell(const window *distances, int place, float corners[8]) {
  int behind = 0;
  for (int i = 0; i < 8; i++) {
    corners[i] =
        distances
            ->at[(place >> 6) + (i >> 2)][(place >> 3 & 7) + (i >> 1 & 1)][(place & 7) + (i & 1)];
    if (isnan(corners[i])) return false;
    behind += corners[i] < 0;
  }
  return behind > 0 && behind < 8;
}

// An edge of a cell is numbered by its lower corner and its axis.
static int edge_between(int a, int b) {
  return 3 * (a & b) + ((a ^ b) >> 1);
}

// Going round each face, links the edge that leads behind the surface to the next that leads out.
// Both cells at a face make the same links, so the surface has no cracks.
static void link_edges(const float corners[8], int next[EDGE_NUMBERS]) {
  static const int faces[6][4] = {{0, 4, 6, 2}, {1, 3, 7, 5}, {0, 1, 5, 4},
                                  {2, 6, 7, 3}, {0, 2, 3, 1}, {4, 5, 7, 6}};  // Anticlockwise.
  for (int edge = 0; edge < EDGE_NUMBERS; edge++) next[edge] = -1;
  for (int side = 0; side < 24; side++) {
    const int *face = faces[side / 4], from = side % 4;
    if (corners[face[from]] < 0 || corners[face[(from + 1) % 4]] >= 0) continue;
    int last = from + 1;
    while (corners[face[(last + 1) % 4]] < 0) last++;
    next[edge_between(face[from], face[(from + 1) % 4])] =
        edge_between(face[last % 4], face[(last + 1) % 4]);
  }
}

static uint32_t vertex_on(const mesher *job, bore_index cell, const float corners[8], int edge) {
  const int from = edge / 3, axis = edge % 3;
  for (int k = 0; k < 3; k++) cell.at[k] += from >> k & 1;
  const bore_blocks *blocks = &job->map->blocks;
  const uint32_t block = *bore_blocks_slot(blocks, bore_block_key(cell)) - 1;
  uint32_t *number = &job->numbers[block][bore_place_in_block(cell)][axis];
  if (!*number) *number = (uint32_t)++job->mesh->vertex_count;
  if (job->mesh->vertices) {
    double cut[3] = {0};
    cut[axis] = corners[from] / (corners[from] - corners[from | 1 << axis]);
    job->mesh->vertices[*number - 1] =
        bore_map_world_point(job->map, bore_add(bore_voxel_centre(cell), bore_vec3_from(cut)));
  }
  return *number - 1;
}

// Makes a fan of each loop of edges.
static void mesh_cell(const mesher *job, bore_index cell, const float corners[8]) {
  bore_mesh *mesh = job->mesh;
  int next[EDGE_NUMBERS];
  link_edges(corners, next);
  for (int first = 0; first < EDGE_NUMBERS; first++) {
    uint32_t triangle[3] = {0};
    for (int edge = first, count = 0; next[edge] >= 0; count++) {
      triangle[1] = triangle[2];
      triangle[count ? 2 : 0] = vertex_on(job, cell, corners, edge);
      if (count >= 2 && mesh->triangles) {
        memcpy(mesh->triangles[mesh->triangle_count], triangle, sizeof triangle);
      }
      mesh->triangle_count += count >= 2;
      const int following = next[edge];
      next[edge] = -1;
      edge = following;
    }
  }
}

static void mesh_blocks(const mesher *job) {
  const bore_blocks *blocks = &job->map->blocks;
  job->mesh->triangle_count = 0;
  for (const bore_block *block = blocks->blocks; block != blocks->blocks + blocks->count; block++) {
    window distances;
    fill_window(job->map, block->key, &distances);
    for (int place = 0; place < BORE_BLOCK_VOXELS; place++) {
      float corners[8];
      if (read_cell(&distances, place, corners)) {
        mesh_cell(job, bore_index_of(block->key, place), corners);
      }
    }
  }
}

static bool march(const bore_map *map, bore_mesh *mesh) {
  if (!map->blocks.count) return true;
  const mesher job = {map, mesh, calloc(map->blocks.count, sizeof *job.numbers)};
  if (!job.numbers) return false;
  mesh_blocks(&job);
  mesh->vertices = calloc(mesh->vertex_count + 1, sizeof *mesh->vertices);
  mesh->triangles = calloc(mesh->triangle_count + 1, sizeof *mesh->triangles);
  const bool has_room = mesh->vertices && mesh->triangles && mesh->vertex_count < INT32_MAX;
  if (has_room) mesh_blocks(&job);
  free(job.numbers);
  return has_room;
}

static bool list_occupied(const bore_map *map, bore_mesh *mesh) {
  mesh->vertices = calloc(bore_census_of_map(map).occupied + 1, sizeof *mesh->vertices);
  for (size_t i = 0; mesh->vertices && i < map->blocks.count; i++) {
    const bore_block *block = map->blocks.blocks + i;
    for (int place = 0; place < BORE_BLOCK_VOXELS; place++) {
      if (bore_state_in(map, block, place) != BORE_VOXEL_OCCUPIED) continue;
      mesh->vertices[mesh->vertex_count++] =
          bore_map_world_point(map, bore_voxel_centre(bore_index_of(block->key, place)));
    }
  }
  return mesh->vertices;
}

bore_status bore_map_surface(const bore_map *map, bore_mesh *mesh, bore_reason *reason) {
  *mesh = (bore_mesh){0};
  if ((map->options.kind == BORE_MAP_TSDF ? march : list_occupied)(map, mesh)) return BORE_OK;
  bore_mesh_free(mesh);
  return bore_fail(reason, BORE_NO_MEMORY, "out of memory");
}

void bore_mesh_free(bore_mesh *mesh) {
  free(mesh->vertices);
  free(mesh->triangles);
  *mesh = (bore_mesh){0};
}
