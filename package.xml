<?xml version="1.0"?>
<package format="3">
  <name>boresight</name>
  <version>0.1.0</version>
  <description>Puts a robot's sensors into one frame and on one clock</description>
  <maintainer email="authors@boresight.invalid">The boresight authors</maintainer>
  <license file="LICENSE">MIT</license>

  <buildtool_depend>cmake</buildtool_depend>
  <buildtool_depend>pkg-config</buildtool_depend>
  <depend>libjansson-dev</depend>
  <depend>libjpeg</depend>
  <depend>libexpat1-dev</depend>
  <depend>liblzf-dev</depend>
  <depend>yaml</depend>
  <depend>libpng-dev</depend>
  <depend>liblz4-dev</depend>
  <depend>libzstd-dev</depend>
  <depend>bzip2</depend>
  <depend>zlib</depend>
  <depend>libsqlite3-dev</depend>

  <export>
    <build_type>cmake</build_type>
  </export>
</package>
