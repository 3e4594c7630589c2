if(NOT CUTWATER_JAVA STREQUAL "AUTO")
  set(required REQUIRED)
endif()
find_package(Java 22 QUIET ${required} COMPONENTS Development)
if(NOT Java_FOUND)
  message(STATUS "Leaving out the jar: it needs JDK 22 or later, which JAVA_HOME may name")
  return()
endif()

string(REGEX REPLACE "x86_64|AMD64" amd64 processor ${CMAKE_SYSTEM_PROCESSOR})  # As Java names it.
set(classes ${CMAKE_CURRENT_BINARY_DIR}/classes)
set(native ${classes}/cutwater/${CMAKE_SYSTEM_NAME}-${processor})
set(library ${CMAKE_SHARED_LIBRARY_PREFIX}cutwater_c${CMAKE_SHARED_LIBRARY_SUFFIX})
set(pom ${CMAKE_CURRENT_BINARY_DIR}/pom.xml)
set(jar ${CMAKE_CURRENT_BINARY_DIR}/cutwater.jar)
set(javac ${Java_JAVAC_EXECUTABLE} --release 22 -Xlint:all $<$<BOOL:${CUTWATER_WERROR}>:-Werror>)
configure_file(pom.xml ${pom} @ONLY)
file(GLOB sources CONFIGURE_DEPENDS src/cutwater/*.java)

add_custom_command(
  OUTPUT ${jar}
  COMMAND ${CMAKE_COMMAND} -E rm -rf ${classes}
  COMMAND ${javac} -Xdoclint:all,-missing -d ${classes} ${sources}
  COMMAND ${CMAKE_COMMAND} -E make_directory ${native} ${classes}/META-INF/maven/cutwater/cutwater
  COMMAND ${CMAKE_COMMAND} -E copy $<TARGET_FILE:cutwater_c> ${native}/${library}
  COMMAND ${CMAKE_COMMAND} -E copy ${pom} ${classes}/META-INF/maven/cutwater/cutwater
  COMMAND ${CMAKE_COMMAND} -E copy ${PROJECT_SOURCE_DIR}/LICENSE ${classes}/META-INF
  COMMAND ${Java_JAR_EXECUTABLE} --create --file ${jar} -C ${classes} .
  DEPENDS ${sources} ${pom} cutwater_c
  COMMENT "Building cutwater.jar"
  COMMAND_EXPAND_LISTS VERBATIM)
add_custom_target(cutwater_java ALL DEPENDS ${jar})
add_custom_target(cutwater_javadoc VERBATIM COMMAND ${Java_JAVADOC_EXECUTABLE} -quiet -Xdoclint:all,-missing
                  -d javadoc ${sources})

if(CUTWATER_INSTALL)
  install(FILES ${jar} ${pom} DESTINATION ${CMAKE_INSTALL_DATADIR}/cutwater)
endif()

if(CUTWATER_TESTS)
  add_subdirectory(${PROJECT_SOURCE_DIR}/tests/java tests)
endif()
