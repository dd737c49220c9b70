// Two passes keep every hash table within the cache and every thread apart. First each chunk of the
// points is added up alone, and its cells are dealt into partitions by key. Then each partition
// merges its cells from all chunks, in order.
#include "cloud/voxel.h"

#include <stdatomic.h>

#include "base/sizes.h"
#include "cloud/locate.h"

enum { CHUNK_POINTS = 1 << 15, MAX_PARTITIONS = 256 };

typedef struct {
  const bore_grid_cell *cells;
  uint32_t starts[MAX_PARTITIONS + 1];  // Of each partition, within `cells`.
  size_t dropped;
} chunk_sums;

typedef struct {
  size_t start;   // Within the centroids.
  size_t inputs;  // Cells before merging.
  size_t count;   // Cells after.
} partition;

typedef struct {
  bore_simd simd;
  const bore_points *points;
  bore_grid grid;
  bore_cell_table *tables;  // One for each thread.
  size_t chunk_count, partition_count;
  chunk_sums *chunks;
  bore_grid_cell *store;  // The cells of all chunks, packed, so that unused pages stay untouched.
  atomic_size_t stored;
  partition partitions[MAX_PARTITIONS];
  bore_entry *centroids;
} voxel_job;

// Uses another multiplier than the hash table, whose slots one partition must still fill evenly.
static size_t partition_of(const voxel_job *job, uint64_t key) {
  return ((key * 0xbf58476d1ce4e5b9) >> 32) * job->partition_count >> 32;
}

static void deal_cells(voxel_job *job, const bore_cell_table *table, chunk_sums *sums) {
  uint32_t next[MAX_PARTITIONS] = {0};
  for (size_t i = 0; i < table->count; i++) next[partition_of(job, table->cells[i].key)]++;
  sums->starts[0] = 0;
  for (size_t p = 0; p < job->partition_count; p++) {
    sums->starts[p + 1] = sums->starts[p] + next[p];
    next[p] = sums->starts[p];
  }
  bore_grid_cell *cells = job->store + atomic_fetch_add(&job->stored, table->count);
  for (size_t i = 0; i < table->count; i++) {
    cells[next[partition_of(job, table->cells[i].key)]++] = table->cells[i];
  }
  sums->cells = cells;
}

// Returns how many points it dropped.
static size_t add_points(const voxel_job *job, size_t begin, size_t end, bore_cell_table *table) {
  bore_cell_table_clear(table, end - begin);
  return BORE_KERNEL(job->simd, bore_add_to_cells)(job->points, begin, end, &job->grid, table);
}

static void add_up_chunk(void *context, bore_chunk chunk) {
  voxel_job *job = context;
  bore_cell_table table = job->tables[chunk.thread];
  job->chunks[chunk.index].dropped = add_points(job, chunk.begin, chunk.end, &table);
  deal_cells(job, &table, job->chunks + chunk.index);
}

static void write_centroids(const bore_grid *grid, const bore_cell_table *table, bore_entry *out) {
  for (size_t i = 0; i < table->count; i++) {
    out[i] =
        bore_entry_from(bore_cell_centroid(grid, table->cells + i), (size_t)table->cells[i].count);
  }
}

static void merge_partition(void *context, bore_chunk chunk) {
  voxel_job *job = context;
  partition *part = job->partitions + chunk.index;
  bore_cell_table table = job->tables[chunk.thread];
  bore_cell_table_clear(&table, part->inputs);
  for (const chunk_sums *sums = job->chunks; sums < job->chunks + job->chunk_count; sums++) {
    for (size_t i = sums->starts[chunk.index]; i < sums->starts[chunk.index + 1]; i++) {
      bore_cell_table_add(&table, sums->cells + i);
    }
  }
  write_centroids(&job->grid, &table, job->centroids + part->start);
  part->count = table.count;
}

// Gives each partition room for all its cells, and returns the size of the largest.
static size_t lay_out_partitions(voxel_job *job) {
  size_t start = 0, largest = 0;
  for (size_t p = 0; p < job->partition_count; p++) {
    size_t inputs = 0;
    for (size_t c = 0; c < job->chunk_count; c++) {
      inputs += job->chunks[c].starts[p + 1] - job->chunks[c].starts[p];
    }
    job->partitions[p] = (partition){.start = start, .inputs = inputs};
    start += inputs;
    largest = bore_max_size(largest, inputs);
  }
  return largest;
}

static bool take_tables(bore_work *work, size_t capacity, voxel_job *job) {
  const size_t threads = bore_pool_threads(work->pool);
  job->tables = BORE_NEW(work->arena, bore_cell_table, threads);
  for (size_t i = 0; job->tables && i < threads; i++) {
    job->tables[i] = bore_cell_table_take(work->arena, capacity);
  }
  return bore_work_continues(work);
}

static bool voxelize_in_chunks(bore_work *work, voxel_job *job, bore_voxels *voxels) {
  job->chunk_count = bore_divide_up(job->points->count, CHUNK_POINTS);
  job->partition_count = bore_min_size(job->chunk_count, MAX_PARTITIONS);
  job->chunks = BORE_NEW(work->arena, chunk_sums, job->chunk_count);
  job->store = BORE_NEW(work->arena, bore_grid_cell, job->points->count);
  if (!take_tables(work, CHUNK_POINTS, job)) return false;
  bore_parallel_for(work->pool, job->points->count, CHUNK_POINTS, add_up_chunk, job);

  const size_t largest = lay_out_partitions(job);
  if (largest > CHUNK_POINTS && !take_tables(work, largest, job)) return false;
  bore_parallel_for(work->pool, job->partition_count, 1, merge_partition, job);

  for (size_t c = 0; c < job->chunk_count; c++) voxels->dropped += job->chunks[c].dropped;
  for (const partition *p = job->partitions; p < job->partitions + job->partition_count; p++) {
    memmove(job->centroids + voxels->centroids.count, job->centroids + p->start,
            p->count * sizeof *job->centroids);
    voxels->centroids.count += p->count;
  }
  return true;
}

static bool voxelize_at_once(bore_work *work, const voxel_job *job, bore_voxels *voxels) {
  bore_cell_table table = bore_cell_table_take(work->arena, job->points->count);
  if (!bore_work_continues(work)) return false;
  voxels->dropped = add_points(job, 0, job->points->count, &table);
  write_centroids(&job->grid, &table, job->centroids);
  voxels->centroids.count = table.count;
  return true;
}

bool bore_voxelize(bore_work *work, const bore_points *points, bore_grid grid,
                   bore_voxels *voxels) {
  voxel_job job = {
      .simd = work->simd,
      .points = points,
      .grid = grid,
      .centroids = BORE_NEW(work->arena, bore_entry, points->count),
  };
  *voxels = (bore_voxels){.centroids = {job.grid.origin_m, job.centroids, 0}};
  const bore_arena_mark scratch = work->arena->top;
  const bool done = points->count <= 2 * (size_t)CHUNK_POINTS
                        ? voxelize_at_once(work, &job, voxels)
                        : voxelize_in_chunks(work, &job, voxels);
  bore_arena_rewind(work->arena, scratch);
  return done;
}
