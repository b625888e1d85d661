cmake_minimum_required(VERSION 3.25)
project(Adjoin VERSION 0.1.0 LANGUAGES C CXX)
add_subdirectory(transpiler)
