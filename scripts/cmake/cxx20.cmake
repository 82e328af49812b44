# The public headers need only C++20, which is the newest that nvcc takes. This has those who link the
# target compile as that or later.
function(distscan_ask_for_cxx20 target)
  target_compile_features(${target} INTERFACE $<BUILD_INTERFACE:cxx_std_20>)
  if(CMAKE_CUDA_COMPILER_LOADED)
    target_compile_features(${target} INTERFACE $<BUILD_INTERFACE:cuda_std_20>)
  endif()
endfunction()
