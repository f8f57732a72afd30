find_package(benchmark REQUIRED)
pkg_check_modules(Candidates REQUIRED IMPORTED_TARGET fftw3f openblas)

add_executable(bench_libraries libraries.cpp)
target_link_libraries(bench_libraries PRIVATE leeward_offline benchmark::benchmark_main Eigen3::Eigen
  PkgConfig::Candidates PkgConfig::FFmpeg PkgConfig::KissFFT)
