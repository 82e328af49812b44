# Has those who link the target compile as C++20, in CUDA too. CMake before 3.25.2 knows no flag for that.
function(distscan_ask_for_cxx20 target)
  target_compile_features(${target} INTERFACE $<BUILD_INTERFACE:cxx_std_20>)
  if(cuda_std_20 IN_LIST CMAKE_CUDA_COMPILE_FEATURES)
    target_compile_features(${target} INTERFACE $<BUILD_INTERFACE:cuda_std_20>)
  else()
    target_compile_options(${target} INTERFACE $<BUILD_INTERFACE:$<$<COMPILE_LANGUAGE:CUDA>:-std=c++20>>)
  endif()
endfunction()
