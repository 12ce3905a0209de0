// GetUpdatesSince must give every write that RocksDB has kept a log of, or an error.
#include <rocksdb/db.h>
#include <unistd.h>

#include <filesystem>
#include <iostream>
#include <memory>

static void must(const rocksdb::Status &status) {
  if (status.ok()) return;
  std::cerr << status.ToString() << '\n';
  _exit(2);
}

int main() {
  rocksdb::Options options;
  options.create_if_missing = true;
  options.WAL_ttl_seconds = 1000000;  // so that old logs are archived, and not deleted
  rocksdb::DB *database = nullptr;
  must(rocksdb::DB::Open(options, std::filesystem::absolute("logged"), &database));
  for (const char *key : {"a", "b", "c"}) {
    must(database->Put({}, key, "value"));
    must(database->Flush({}));
  }
  must(database->PauseBackgroundWork());

  std::unique_ptr<rocksdb::TransactionLogIterator> updates;
  must(database->GetUpdatesSince(1, &updates));
  int count = 0;
  for (; updates->Valid(); updates->Next()) count++;
  must(updates->status());
  if (count != 3) std::cout << "FAULT: " << count << " of 3 updates, and no error\n";
  updates.reset();
  delete database;
  std::filesystem::remove_all("logged");
}
