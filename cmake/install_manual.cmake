# Runs at installation, once the manual is copied. Its links to installed files follow them, and those to the source,
# which is not installed, become plain text.
file(GLOB pages "$ENV{DESTDIR}${CMAKE_INSTALL_PREFIX}/share/doc/lookdev/docs/*.md")
foreach(page ${pages})
  file(READ "${page}" text)
  string(REGEX REPLACE "\\[([^][]*)\\]\\(\\.\\./(apps|cmake|src|tests|tools|training)/[^)]*\\)" "\\1" text "${text}")
  string(REGEX REPLACE "\\]\\(\\.\\./(bench|examples)/" "](../../../lookdev/\\1/" text "${text}")
  file(WRITE "${page}" "${text}")
endforeach()
