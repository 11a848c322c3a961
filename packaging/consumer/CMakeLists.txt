cmake_minimum_required(VERSION 3.20)
project(app LANGUAGES C)

find_package(tracegist-signpost REQUIRED)
add_executable(app app.c)
target_link_libraries(app PRIVATE tracegist::signpost)
