# Debian's jar names the others that it needs in its manifest; JUnit's own download holds them all.
find_file(JUNIT_JAR junit-platform-console-standalone.jar PATHS /usr/share/java ${required})
if(NOT JUNIT_JAR)
  message(STATUS "Leaving out the Java tests: JUNIT_JAR must name JUnit's standalone console")
  return()
endif()

set(test_classes ${CMAKE_CURRENT_BINARY_DIR}/classes)
file(GLOB test_sources CONFIGURE_DEPENDS cutwater/*.java ${PROJECT_SOURCE_DIR}/bench/*.java
     ${PROJECT_SOURCE_DIR}/examples/*.java)
add_custom_command(
  OUTPUT ${test_classes}/cutwater/EachDevice.class
  COMMAND ${javac} -Xlint:-path -cp ${jar}:${JUNIT_JAR} -d ${test_classes} ${test_sources}
  DEPENDS ${test_sources} ${jar} cutwater_java
  COMMENT "Building the Java tests"
  COMMAND_EXPAND_LISTS VERBATIM)
add_custom_target(java_tests ALL DEPENDS ${test_classes}/cutwater/EachDevice.class)

add_test(NAME java WORKING_DIRECTORY ${PROJECT_SOURCE_DIR}
         COMMAND ${Java_JAVA_EXECUTABLE} --enable-native-access=ALL-UNNAMED -cp ${jar}:${JUNIT_JAR}:${test_classes}
                 org.junit.platform.console.ConsoleLauncher --select-package cutwater --fail-if-no-tests
                 --disable-banner --disable-ansi-colors)

add_test(NAME java.jar_script COMMAND ${PROJECT_SOURCE_DIR}/java/jar.sh $<TARGET_FILE:cutwater_c> scripted.jar)
add_test(NAME java.jar_script.example
         COMMAND ${Java_JAVA_EXECUTABLE} --enable-native-access=ALL-UNNAMED -cp scripted.jar
                 ${PROJECT_SOURCE_DIR}/examples/AddAndSquare.java)
cmake_path(GET Java_JAVAC_EXECUTABLE PARENT_PATH jdk_programs)
set_tests_properties(java.jar_script PROPERTIES FIXTURES_SETUP scripted_jar ENVIRONMENT JAVA_HOME=${jdk_programs}/..)
set_tests_properties(java.jar_script.example PROPERTIES FIXTURES_REQUIRED scripted_jar
                     PASS_REGULAR_EXPRESSION "400.0, 400.0, 400.0, 400.0, 400.0")

include(../examples/manual.cmake)
cutwater_manual_code(java Manual.java.in Manual.java)
add_test(NAME example.manual.java
         COMMAND ${Java_JAVA_EXECUTABLE} -enableassertions --enable-native-access=ALL-UNNAMED -cp ${jar} Manual.java)
