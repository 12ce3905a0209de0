rf_add_target(serial-download FIXTURE SUMMARY "another downloader, with the flaw that $FLAW names"
              SOURCES serial.cc USES riffle_check_download)
