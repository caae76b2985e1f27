# The job's image needs Terraform and tfaudit.
audit:
  script:
    - terraform init -input=false
    - terraform plan -input=false -out=plan.bin
    - >-
      tfaudit check . --plan plan.bin --fail-on error
      --report gitlab=tfaudit.json --report junit=tfaudit.xml
  artifacts:
    when: always
    reports:
      codequality: tfaudit.json
      junit: tfaudit.xml
