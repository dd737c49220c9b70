/// Files of images, of boards, and of the corners found in images. Part of libboresight-io; what
/// io.h says of failures holds here too.
#ifndef BORESIGHT_PICTURES_H
#define BORESIGHT_PICTURES_H

#include <boresight/board.h>
#include <boresight/image.h>
#include <boresight/io.h>

BORE_BEGIN_API

typedef struct {
  bore_image image;
  const char *format;  ///< "png", "jpeg", "pgm", "ppm" or "bmp".
  bore_storage *storage;
} bore_image_data;

typedef enum {
  BORE_READ_AS_STORED,  ///< Grey stays grey and colour stays colour. Alpha is dropped.
  BORE_READ_FOR_GREY,   ///< Grey where that is quicker to decode than the colour.
} bore_image_reading;

/// Reads PNG, JPEG, PGM, PPM or BMP, told by its content. Rows stay as the sensor gave them,
/// whatever turn EXIF asks for, and values as they are stored, whatever the gamma.
bore_status bore_read_image(const char *path, bore_image_reading reading, bore_image_data *data,
                            bore_reason *reason);

/// Whether the extension is that of one of these formats.
bool bore_is_image_path(const char *path);

/// The extension chooses the format. One that cannot hold the image's bits or channels is refused.
bore_status bore_write_image(const char *path, const bore_image *image, bore_reason *reason);

typedef struct {
  bore_board board;
  bore_storage *storage;  ///< NULL unless the board has points.
} bore_board_data;

/// Takes a description, or the path of a Kalibr target file or of a table id, x, y, z:
///
///     chessboard:9x6:25mm                inner corners, and the square
///     charuco:8x8:25.4mm:19mm:4x4_1000   squares, the square, the marker and the dictionary
///     aprilgrid:6x6:88mm:0.3             tags, the tag, and the gap as a share of the tag
///
/// `:first=36` may follow for the first marker's id, and `:legacy` or `:current` for ChArUco's
/// layout.
bore_status bore_read_board(const char *text, bore_board_data *data, bore_reason *reason);

/// The description that reads back as this board, or else the number of its points.
bore_reason bore_board_text(const bore_board *board);

/// Draws a board as SVG, at its true size and with a white margin.
bore_status bore_write_board(const char *path, const bore_board *board, bore_reason *reason);

/// Whether a file starts as one of Kalibr's targets.
bool bore_is_target_file(const char *path);

/// One camera of a list of views.
typedef struct {
  const char *name;
  size_t width, height;  ///< Of its images, or 0 if they are not known.
} bore_view_camera;

typedef struct {
  const bore_view *views;  ///< By camera, and then by instant.
  size_t count;
  const bore_view_camera *cameras;
  size_t camera_count, instant_count;
  bore_storage *storage;
} bore_view_list;

/// Reads a table with the columns camera, image, id, u, v; one camera needs no column. Rows with
/// the same image are one instant. Cameras and instants are counted in the natural order of their
/// names, in which 9 comes before 10. Rows whose pixel is empty or NaN are left out.
bore_status bore_read_views(const char *path, bore_view_list *views, bore_reason *reason);

/// Writes that table. Cameras go by their numbers, and a view with no name by its instant.
bore_status bore_write_views(const char *path, const bore_view *views, size_t count,
                             bore_reason *reason);

/// Writes a stamp for each view, from a table with the columns image and t, or with one stamp for
/// each instant in turn. With a NULL path, each image's name must be its stamp in nanoseconds.
bore_status bore_read_view_stamps(const char *path, const bore_view_list *views, int64_t *stamps_ns,
                                  bore_reason *reason);

/// What came of one image.
typedef struct {
  const char *path;
  const char *name;  ///< The same for all cameras' images of one instant.
  size_t camera, instant;
  size_t width, height;
  size_t corners;
  bool is_unreadable;
  const char *note;  ///< Why it has no corners or does not suit its camera, or else empty.
} bore_searched_image;

typedef struct {
  bore_compute compute;
  bool keeps_other_sizes;  ///< Also gives the views of images that differ from their camera's size.
} bore_detect_files_options;

typedef struct {
  bore_view_list views;  ///< Its storage holds all of the result.
  const bore_searched_image *images;
  size_t image_count;
  bool is_legacy;   ///< A ChArUco board turned out to have the older layout.
  double search_s;  ///< The busiest thread's time, with reading left out.
  bore_reason reason;
} bore_detect_files_result;

/// Runs bore_detect() on files and on the images in folders, holding one image for each thread.
///
/// Each folder is a camera, and files go by the folder that they lie in. Images with the same name,
/// but for the extension, are one instant. If cameras share no name, what all of a camera's names
/// start and end with is ignored, so that left01 goes with right01. A RECORDING:/topic is a
/// camera too, whose images are named by their stamps. Stamps within 1 ms are one instant, also as
/// the names of files in Unix nanoseconds.
///
/// An unreadable image is skipped, with a note. If no image shows the board, the status is
/// BORE_INCONSISTENT, the reason says what was seen, and the result must still be destroyed.
bore_status bore_detect_files(const char *const *paths, size_t count, const bore_board *board,
                              const bore_detect_files_options *options,
                              bore_detect_files_result *result);

BORE_END_API

#endif
