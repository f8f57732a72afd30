# A project that knows only the installed Leeward.
cmake_minimum_required(VERSION 3.16)
project(outside LANGUAGES CXX)
find_package(leeward 0.1 REQUIRED)
add_executable(outside outside.cpp)
target_link_libraries(outside PRIVATE leeward::leeward)
