// Every write that LevelDB acknowledges must be there when the database is opened again.
#include <leveldb/db.h>

#include <cstdlib>
#include <filesystem>
#include <iostream>
#include <memory>
#include <vector>

static void must(const leveldb::Status &status) {
  if (status.ok()) return;
  std::cerr << status.ToString() << '\n';
  std::exit(2);
}

static std::unique_ptr<leveldb::DB> open_database() {
  leveldb::Options options;
  options.create_if_missing = true;
  leveldb::DB *database = nullptr;
  must(leveldb::DB::Open(options, std::filesystem::absolute("db"), &database));
  return std::unique_ptr<leveldb::DB>(database);
}

int main() {
  leveldb::WriteOptions durable;
  durable.sync = true;
  std::vector<std::string> acknowledged;
  auto database = open_database();
  for (const char *key : {"a", "b", "c", "d"}) {
    if (database->Put(durable, key, std::string(20000, *key)).ok()) acknowledged.emplace_back(key);
  }

  database.reset();
  database = open_database();
  for (const std::string &key : acknowledged) {
    std::string value;
    leveldb::Status status = database->Get({}, key, &value);
    if (!status.IsNotFound()) must(status);
    if (status.IsNotFound()) std::cout << "FAULT: the acknowledged key " << key << " is lost\n";
  }
  database.reset();
  std::filesystem::remove_all("db");
}
