void write_in_library(int *number) {
  ++*number;
}
