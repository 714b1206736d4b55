from tacit_engines import program, spark_command

program.main(spark_command.main)
