# What is installed, and the Debian package of it. Nothing here depends on the prefix, which is chosen last.
set(CMAKE_INSTALL_LIBDIR lib CACHE STRING "Where the library goes, under the prefix")
include(GNUInstallDirs)
set(CMAKE_INSTALL_DEFAULT_DIRECTORY_PERMISSIONS OWNER_READ OWNER_WRITE OWNER_EXECUTE
  GROUP_READ GROUP_EXECUTE WORLD_READ WORLD_EXECUTE)

set(reference ${CMAKE_BINARY_DIR}/share)
add_custom_command(OUTPUT ${reference}/man/man1/tacit.1
  COMMAND ${CMAKE_COMMAND} -E rm -rf ${reference}
  COMMAND write-reference ${CMAKE_CURRENT_LIST_DIR} ${reference}
  DEPENDS write-reference packaging/completion.bash packaging/completion.zsh
  COMMENT "Writing the manual pages and shell completion" VERBATIM)
add_custom_target(reference ALL DEPENDS ${reference}/man/man1/tacit.1)

file(RELATIVE_PATH prefix_from_pkgconfig /prefix/${CMAKE_INSTALL_LIBDIR}/pkgconfig /prefix)
string(REGEX REPLACE "/$" "" prefix_from_pkgconfig ${prefix_from_pkgconfig})
foreach(library tacit tacit-lookup)
  configure_file(packaging/tacit.pc.in ${library}.pc @ONLY)
  install(FILES ${CMAKE_BINARY_DIR}/${library}.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)
endforeach()

install(TARGETS tacit tacit_shared tacit_lookup)
install(DIRECTORY include/tacit TYPE INCLUDE)
install(DIRECTORY ${reference}/ TYPE DATA)
install(DIRECTORY docs examples TYPE DOC PATTERN __pycache__ EXCLUDE)
install(FILES LICENSE README.md TYPE DOC OPTIONAL)

set(drivers ${CMAKE_INSTALL_DATADIR}/tacit/engines)
install(DIRECTORY engines/tacit_engines DESTINATION ${drivers} PATTERN __pycache__ EXCLUDE)
install(FILES engines/tacit-spark.py DESTINATION ${drivers})
install(PROGRAMS engines/tacit-hadoop DESTINATION ${drivers})
file(MAKE_DIRECTORY ${CMAKE_BINARY_DIR}/links)
file(CREATE_LINK ../${drivers}/tacit-hadoop ${CMAKE_BINARY_DIR}/links/tacit-hadoop SYMBOLIC)
install(FILES ${CMAKE_BINARY_DIR}/links/tacit-hadoop TYPE BIN)

set(plugin ${CMAKE_INSTALL_DATADIR}/tacit/parquet)
install(FILES parquet/plugin.cc parquet/requirements.txt DESTINATION ${plugin})
install(FILES src/ingest/parquet/plugin.h DESTINATION ${plugin}/ingest/parquet)
install(PROGRAMS parquet/tacit-add-parquet DESTINATION ${plugin})
file(CREATE_LINK ../${plugin}/tacit-add-parquet ${CMAKE_BINARY_DIR}/links/tacit-add-parquet SYMBOLIC)
install(FILES ${CMAKE_BINARY_DIR}/links/tacit-add-parquet TYPE BIN)

set(CPACK_GENERATOR DEB)
set(CPACK_PACKAGE_CONTACT "The tacit authors")
set(CPACK_STRIP_FILES ON)
set(CPACK_PRE_BUILD_SCRIPTS ${CMAKE_CURRENT_LIST_DIR}/debian.cmake)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION net)
set(CPACK_DEBIAN_PACKAGE_DESCRIPTION
  "The tacit command, libtacit with its headers, and drivers for Spark and Hadoop.")
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_GENERATE_SHLIBS ON)
set(CPACK_DEBIAN_PACKAGE_SUGGESTS "python3, python3-venv, g++")
set(CPACK_DEBIAN_PACKAGE_CONTROL_EXTRA ${CMAKE_CURRENT_LIST_DIR}/prerm)
set(CPACK_DEBIAN_PACKAGE_CONTROL_STRICT_PERMISSION ON)
include(CPack)
