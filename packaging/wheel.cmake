# What `pip install` adds to the Python package: the library, the command, and the Parquet plugin.
enable_language(CXX)
find_package(Python REQUIRED COMPONENTS Interpreter)
execute_process(COMMAND ${Python_EXECUTABLE} -c "import pyarrow; print(pyarrow.__path__[0], end='')"
  OUTPUT_VARIABLE arrow COMMAND_ERROR_IS_FATAL ANY)
file(GLOB arrow_libraries ${arrow}/libparquet.so.* ${arrow}/libarrow.so.*)

add_library(tacit_parquet MODULE parquet/plugin.cc)
target_compile_features(tacit_parquet PRIVATE cxx_std_20)
target_include_directories(tacit_parquet PRIVATE src include)
target_include_directories(tacit_parquet SYSTEM PRIVATE ${arrow}/include)
target_link_libraries(tacit_parquet PRIVATE ${arrow_libraries})
set_target_properties(tacit_parquet PROPERTIES CXX_VISIBILITY_PRESET hidden INSTALL_RPATH $ORIGIN/../../pyarrow)

# A wheel cannot hold the links to a versioned library.
set_property(TARGET tacit_shared PROPERTY VERSION)
set_property(TARGET tacit_shared PROPERTY SOVERSION)
install(TARGETS tacit tacit_shared DESTINATION tacit COMPONENT wheel)
install(TARGETS tacit_parquet DESTINATION tacit/parquet COMPONENT wheel)
install(FILES python/tacit_command.py DESTINATION . COMPONENT wheel)
